"""LookML, the modelling language of Looker."""
