"""What users ask of the index. Plain data in, plain data out."""
