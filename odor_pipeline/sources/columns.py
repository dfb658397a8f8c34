"""The column names that users' tables are recognised by, as `tables.table.key` writes them."""

SMILES = {"smiles", "smile", "smi"}
STRUCTURE = SMILES | {"canonicalsmiles", "isomericsmiles", "nonstereosmiles", "smilesstring", "structure", "inchi"}
CAS = {"cas", "casno", "casnr", "casnumber", "casrn", "casregistrynumber", "casregistryno", "casnummer"}
NAME = {"name", "compound", "compoundname", "chemicalname", "chemical", "molecule", "odorant", "substance"}
NAME |= {"moleculename", "material", "materialname", "rawmaterial", "ingredient", "tradename", "principalname"}
IDENTITY = STRUCTURE | CAS | NAME

DESCRIPTORS = {
    rank + word + ending
    for rank in ("", "primary", "main", "secondary", "tertiary", "other", "raw")
    for word in ("odor", "odour", "descriptor", "odordescriptor", "odourdescriptor", "label", "smell", "scent", "aroma")
    for ending in ("", "s")
} | {"odordescription", "odourdescription"}

TIME = {"timestamp", "seconds", "sec", "reading"} | {
    word + unit
    for word in ("time", "t", "elapsed", "elapsedtime", "zeit", "temps")
    for unit in ("", "s", "sec", "ms", "min")
}
REPLICATE = {"replicate", "rep", "run", "repeat", "trial", "measurement"}
CHANNEL = {"channel", "sensor"}
VALUE = {"value", "frequency", "frequencyhz", "freq", "shift", "shifthz", "response", "signal", "hz"}
INSTRUMENT = {"instrument", "device"}
SAMPLE = {"sample", "sampleid", "id", "spectrum", "spectrumid"}
NUMBERING = {
    "no",
    "nr",
    "index",
    "column1",
    "indexlevel0",
    "unnamed0",
    "cid",
    "pubchemcid",
    "pubchem",
    "fema",
    "batch",
    "lot",
}

BLEND = [
    "blend",
    "mixture",
    "accord",
    "formula",
    "recipe",
    "trial",
    "version",
    "stimulus",
    "sample",
    "samplename",
]  # the surest first
AMOUNT = {"parts", "part", "partsper1000", "grams", "gram", "g", "mg", "kg", "weight", "wt", "ww", "amount", "qty"}
AMOUNT |= {"quantity", "percent", "percentage", "pct", "share", "area", "peakarea", "areapct", "relativearea"}
DILUTION = {"dilution", "concentration", "conc"}

SCAN = {"scan", "scannumber", "scanno", "rt", "retentiontime"}
MZ = {"mz", "mass", "masstocharge"}
INTENSITY = {"intensity", "int", "relint", "relativeintensity", "abundance", "relativeabundance", "counts", "height"}

HEADER = STRUCTURE | CAS | {"name", "mz", "time", "times"}  # which no title or cell of data is called
ALL = IDENTITY | DESCRIPTORS | TIME | REPLICATE | CHANNEL | INSTRUMENT | SAMPLE | DILUTION | AMOUNT | MZ | INTENSITY
