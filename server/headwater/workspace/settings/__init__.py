"""`headwater.toml`, and the folder that it is for."""
