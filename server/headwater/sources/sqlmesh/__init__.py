"""SQLMesh projects: models, audits, metrics and external models."""
