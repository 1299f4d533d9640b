"""Operators and tools. Each gathers arguments, calls one function and reports."""
