"""Checks the samples and links of README.md and docs/. docs/testing.md says how to write one."""
