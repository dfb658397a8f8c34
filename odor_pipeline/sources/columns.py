"""The column names that users' tables are recognised by, as `tables.table.key` writes them."""

SMILES = {"smiles", "smile", "smi"}
STRUCTURE = SMILES | {"canonicalsmiles", "isomericsmiles", "nonstereosmiles", "smilesstring", "structure", "inchi"}
CAS = {"cas", "casno", "casnr", "casnumber", "casrn", "casregistrynumber", "casregistryno", "casnummer"}
NAME = {"name", "compound", "compoundname", "chemicalname", "chemical", "molecule", "odorant", "substance"}
IDENTITY = STRUCTURE | CAS | NAME

DESCRIPTORS = {
    word + ending
    for word in ("odor", "odour", "descriptor", "odordescriptor", "odourdescriptor", "label", "smell", "scent", "aroma")
    for ending in ("", "s")
} | {"odordescription", "odourdescription"}

TIME = {"time", "times", "timesec", "timems", "t", "seconds", "sec", "elapsed", "reading"}
REPLICATE = {"replicate", "rep", "run", "repeat", "trial", "measurement"}
CHANNEL = {"channel", "sensor"}
VALUE = {"value", "frequency", "frequencyhz", "freq", "shift", "shifthz", "response", "signal", "hz"}
INSTRUMENT = {"instrument", "device"}
SAMPLE = {"sample", "sampleid", "id", "spectrum", "spectrumid"}

MZ = {"mz", "mass", "masstocharge"}
INTENSITY = {"intensity", "int", "relint", "relativeintensity", "abundance", "relativeabundance", "counts", "height"}

ALL = IDENTITY | DESCRIPTORS | TIME | REPLICATE | CHANNEL | INSTRUMENT | SAMPLE | MZ | INTENSITY
