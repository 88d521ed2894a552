"""What a dbt template can use: the context, the macros of its project, and stand-ins for those of dbt."""
