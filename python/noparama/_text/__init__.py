"""Delimited text: `layout` finds where the table is, `table` parses and checks it."""
