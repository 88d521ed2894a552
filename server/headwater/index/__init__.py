"""The workspace: which relation each name means, what an edit invalidates, and the lineage graph."""
