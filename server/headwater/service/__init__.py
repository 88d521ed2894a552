"""The questions that can be asked of a live workspace, with no protocol in them."""
