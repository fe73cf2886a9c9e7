"""How a log goes stale: weights for its time stages, and whether they help.

The underscore keeps this package from hiding the function `revisit_tools.timeweights`.
"""
