"""JSON Schemas: checking values against them, and making values that fit."""
