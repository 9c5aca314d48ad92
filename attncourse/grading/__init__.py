"""`attncourse grade`: find worksheets, run each in a process of its own, and report. It is no sandbox."""
