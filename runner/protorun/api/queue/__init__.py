"""Runs that wait in PostgreSQL for a worker, and the worker. Needs the extra `postgres`."""
