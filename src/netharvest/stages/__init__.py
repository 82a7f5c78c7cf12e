"""One module a pipeline rule, so that a rule depends on just the code that it imports."""
