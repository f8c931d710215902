"""Writing and reading fit files."""
