"""Frozen data that the other layers share: names, the IR, shapes, edges, problems and the dialect table."""
