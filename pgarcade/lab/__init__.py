"""The policy gradient theorem, computed exactly on finite MDPs, beside what sampling gives."""
