"""Journals in PostgreSQL, for runs that several machines share. Needs the extra `postgres`."""
