"""Dataform projects: SQLX files, and the JavaScript that is constant."""
