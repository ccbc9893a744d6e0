"""What crosses a boundary between processes: settings, records and distributions."""
