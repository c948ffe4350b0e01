"""Reaching a runtime: its queue, time-outs, retries, budget and secrets."""
