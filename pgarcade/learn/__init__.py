"""The algorithm.

Read loss.py, then update.py, then `Trainer.update`: play, weigh, update. Skip fast/.
"""
