"""Starts archives and mechanisms from the files of scaffold/."""
