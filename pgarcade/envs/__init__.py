"""Games and environments, all behind one interface that steps many copies at once."""
