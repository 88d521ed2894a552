"""The Python API. Users import these names from `headwater` itself."""

from headwater.api.analysis import Analysis
from headwater.api.loading import analyse
from headwater.api.notebook import Graph
from headwater.api.records import Column, Dependent, Relation
from headwater.features.edge_list import Edge
from headwater.model.lineage import PlacedDiagnostic, Summary
from headwater.project.errors import InputError

Diagnostic = PlacedDiagnostic

__all__ = [
    "Analysis",
    "Column",
    "Dependent",
    "Diagnostic",
    "Edge",
    "Graph",
    "InputError",
    "Relation",
    "Summary",
    "analyse",
]
