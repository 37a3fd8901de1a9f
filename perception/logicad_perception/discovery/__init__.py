"""Marks from good photos alone: the product, and the parts that recur in it."""
