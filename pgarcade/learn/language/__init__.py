"""A pretrained language model as the policy.

Read policy.py, then collector.py. The weights, the loss and the update are those of the games.
"""
