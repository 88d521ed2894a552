"""What differs between databases, as data, and telling which one a file is for."""
