"""What a person smells: small models of ratings and measurements, on top of the structure model."""
