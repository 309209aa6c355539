"""Hold the hands against the rules, and yield findings as plain facts.

`seating` sorts the rows into seats and hands, and `replay` derives on columns what each bet is due.
Each family of findings has a file, and `all_checks` lists them.
"""
