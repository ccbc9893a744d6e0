"""The algorithm.

`Trainer.update` plays a batch, weighs each step, and calls `update`, which follows the gradient of
`loss`. Read loss.py, update.py and trainer.py, in that order. fast/ holds only tricks for speed.
"""
