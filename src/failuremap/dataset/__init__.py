"""Records to rows for researchers."""
