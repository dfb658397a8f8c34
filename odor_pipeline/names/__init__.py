"""What names and CAS numbers stand for: how they are matched, the evidence on each, and the settled directory."""
