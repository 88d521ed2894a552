"""Rebuilds each town's income from the members' dues."""

import psycopg

TARGET = "reports.town_income"


def rebuild(connection: psycopg.Connection) -> None:
    connection.execute(f"DROP TABLE IF EXISTS {TARGET}")
    connection.execute(f"""
        CREATE TABLE {TARGET} AS
        SELECT town, SUM(yearly_due) AS income
        FROM member_dues
        GROUP BY town
    """)
