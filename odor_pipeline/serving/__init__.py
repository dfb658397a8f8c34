"""Molecules or measurements in, odors out, from one model file."""
