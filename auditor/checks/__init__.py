"""Replay the hands through the rules, and yield findings.

`screen` clears, on columns, the rounds in which nothing can be wrong. `replay` goes through the
others one by one, a family of checks to each file. Both ask `auditor.game` for every verdict.
"""
