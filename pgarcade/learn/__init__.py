"""The algorithm, and the only part of pgarcade that imports torch.

Read loss.py, then update.py, then `Trainer.update`: play, weigh, update. Skip fast/.
"""
