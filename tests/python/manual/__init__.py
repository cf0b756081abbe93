"""Checks the samples and links of README.md and docs/.

A sample runs in a folder of the files that files.py writes. C without a `main` is given one, and
snug/snug.h and stdio.h. Comments on the lines just above a sample, which readers do not see, supply
the rest:

    <!-- given: code to run before it -->
    <!-- then: code to run after it -->
    <!-- not run: why it is only compiled or parsed -->
"""
