"""The warehouse's tables and views.

An artifact's rows go to `history.<table>`, beside its version. The view of the same name shows the current versions.
"""

# What a row is, and its columns.
TABLES = {
    "records": (
        "An entry of a label source, as the source wrote it",
        "source TEXT, record TEXT, input TEXT, name TEXT, aliases TEXT[], terms TEXT[], description TEXT, "
        "strength TEXT, substantivity DOUBLE, test BOOLEAN, smiles TEXT, inchikey TEXT, reason TEXT",
    ),
    "inbox_files": (
        "A file in the inbox",
        "file TEXT, digest TEXT, holds TEXT, accepted INT, rejected INT, reason TEXT",
    ),
    "names": ("A name or CAS number, and a structure that it may mean", "name TEXT, smiles TEXT, sources TEXT"),
    "own_names": ("A name or code from `inbox/names/`", "source TEXT, record TEXT, name TEXT, smiles TEXT"),
    "record_negatives": ("The words that an inbox record gives a 0", "source TEXT, record TEXT, absent TEXT[]"),
    "negatives": (
        "The descriptors that an inbox record says a molecule lacks",
        "dataset TEXT, smiles TEXT, source TEXT, record TEXT, descriptors TEXT[]",
    ),
    "contradictions": (
        "A 0 in the inbox for a descriptor that another record gives the molecule, and that it keeps",
        "source TEXT, record TEXT, smiles TEXT, descriptor TEXT, recorded_by TEXT",
    ),
    "molecules": (
        "A molecule of a data set",
        "dataset TEXT, smiles TEXT, inchikey TEXT, name TEXT, sources TEXT, strength TEXT, substantivity DOUBLE, "
        "test BOOLEAN",
    ),
    "labels": ("A descriptor of a molecule", "dataset TEXT, smiles TEXT, descriptor TEXT, pinned BOOLEAN"),
    "provenance": ("A source record behind a molecule", "dataset TEXT, smiles TEXT, source TEXT, record TEXT"),
    "vocabularies": ("A descriptor that a source answers for", "dataset TEXT, source TEXT, descriptor TEXT"),
    "identifiers": ("A name or CAS number of a molecule", "dataset TEXT, identifier TEXT, smiles TEXT"),
    "rejects": ("A record that was dropped", "source TEXT, record TEXT, input TEXT, reason TEXT, dataset TEXT"),
    "new_descriptors": ("A descriptor that only the inbox uses", "descriptor TEXT, molecules INT, learned BOOLEAN"),
    "observed_records": (
        "A rating or measurement, in its source's own unit",
        "source TEXT, record TEXT, input TEXT, quantity TEXT, value DOUBLE, unit TEXT, concentration DOUBLE, "
        "test BOOLEAN, smiles TEXT, inchikey TEXT, reason TEXT",
    ),
    "observations": (
        "The mean of one source's records of a molecule, quantity and concentration, in the quantity's own unit",
        "source TEXT, smiles TEXT, skeleton TEXT, quantity TEXT, value DOUBLE, unit TEXT, concentration DOUBLE, "
        "records INT, test BOOLEAN",
    ),
    "ingredient_records": (
        "An ingredient of a rated blend, as its source gives it",
        "source TEXT, blend TEXT, input TEXT, concentration DOUBLE, smiles TEXT, inchikey TEXT, reason TEXT",
    ),
    "blend_records": (
        "A rating of a blend, on its source's own scale",
        "source TEXT, blend TEXT, quantity TEXT, value DOUBLE, unit TEXT, test BOOLEAN",
    ),
    "pair_records": (
        "Two blends and their distance, as the source gives them",
        "source TEXT, blend TEXT, against TEXT, distance DOUBLE, fold INT",
    ),
    "blend_ingredients": (
        "A molecule of a blend; its concentration is NULL if all were made equally intense",
        "source TEXT, blend TEXT, smiles TEXT, skeleton TEXT, concentration DOUBLE",
    ),
    "blend_ratings": (
        "A blend's mean rating, on the quantity's own scale",
        "source TEXT, blend TEXT, quantity TEXT, value DOUBLE, unit TEXT, test BOOLEAN",
    ),
    "blend_pairs": (
        "How different two blends smell, from 0 to 1",
        "source TEXT, blend TEXT, against TEXT, distance DOUBLE, fold INT",
    ),
    "estimates": (
        "An item's observation, its held-out prediction and 90% interval, and that of a model with no inbox ratings; "
        "a molecule's cluster, which resamples keep whole, is its skeleton",
        "experiment TEXT, item TEXT, cluster TEXT, quantity TEXT, concentration DOUBLE, fold INT, value DOUBLE, "
        "predicted DOUBLE, low DOUBLE, high DOUBLE, without_inbox DOUBLE",
    ),
    "feature_sets": (
        "A representation and its column names",
        "representation TEXT, featurizer TEXT, layout TEXT, names TEXT[], digest TEXT",
    ),
    "featurized": ("A molecule that a feature set covers", "smiles TEXT"),
    "own_vectors": (
        "A row of a file of the user's own features; that of a .npy array names no molecule",
        "source TEXT, record TEXT, smiles TEXT, skeleton TEXT, vector DOUBLE[]",
    ),
    "own_columns": ("A column of a file of the user's own features", "source TEXT, name TEXT"),
    "spectrum_records": (
        "One 70 eV electron-ionisation spectrum; `smiles` is as a MassBank record writes it",
        "source TEXT, record TEXT, skeleton TEXT, vector DOUBLE[], smiles TEXT",
    ),
    "taught_spectra": (
        "A molecule of MassBank's that a structure model has given probabilities",
        "smiles TEXT, skeleton TEXT",
    ),
    "receptor_responses": (
        "An odorant's responses, in spikes a second, on an array of one insect's receptors",
        "insect TEXT, smiles TEXT, skeleton TEXT, receptors TEXT[], vector DOUBLE[]",
    ),
    "spectra": ("The spectrum of a molecule of `curated`", "smiles TEXT, replicates INT, vector DOUBLE[]"),
    "benchmark_spectra": (
        "MassBank's spectrum of a molecule of `gslf`",
        "smiles TEXT, replicates INT, vector DOUBLE[]",
    ),
    "qcm_runs": (
        "One exposure of a sensor array; `readings` runs through the channels at each time",
        "source TEXT, record TEXT, instrument TEXT, smiles TEXT, channels TEXT[], times DOUBLE[], readings DOUBLE[]",
    ),
    "qcm_vectors": (
        "A compound's mean base-to-peak response on one instrument",
        "smiles TEXT, instrument TEXT, replicates INT, channels TEXT[], vector DOUBLE[], labelled_as TEXT",
    ),
    "corpus_words": ("A word of the descriptions that FastText is trained on", "word TEXT, uses INT"),
    "word_vectors": ("A descriptor's vector, NULL if it has none", "dataset TEXT, descriptor TEXT, vector DOUBLE[]"),
    "descriptor_groups": ("A descriptor's group", "dataset TEXT, n_groups INT, descriptor TEXT, group_id INT"),
    "pca_dimensions": (
        "A representation's size before and after PCA",
        "cohort TEXT, representation TEXT, molecules INT, dimensions INT, components INT",
    ),
    "pca_scores": (
        "A molecule's principal components",
        "cohort TEXT, representation TEXT, smiles TEXT, scores DOUBLE[]",
    ),
    "feature_clusters": ("A molecule's cluster", "cohort TEXT, representation TEXT, smiles TEXT, cluster INT"),
    "cluster_elbow": (
        "The variance left within a number of clusters",
        "cohort TEXT, representation TEXT, clusters INT, within DOUBLE, chosen BOOLEAN",
    ),
    "cluster_shares": (
        "The share of a descriptor's molecules that fall in a cluster",
        "cohort TEXT, representation TEXT, cluster INT, descriptor TEXT, share DOUBLE",
    ),
    "experiments": (
        "An experiment with a result",
        "experiment TEXT, kind TEXT, dataset TEXT, split TEXT, molecules INT",
    ),
    "metrics": (
        "A held-out metric, with its 95% interval and bootstrap samples",
        "experiment TEXT, metric TEXT, value DOUBLE, low DOUBLE, high DOUBLE, samples DOUBLE[]",
    ),
    "descriptor_metrics": (
        "A descriptor's held-out scores",
        "experiment TEXT, number INT, descriptor TEXT, support INT, auroc DOUBLE, auprc DOUBLE, f1 DOUBLE, "
        "threshold DOUBLE",
    ),
    "held_out": (
        "A molecule's held-out probabilities, in the order of `descriptor_metrics.number`",
        "experiment TEXT, smiles TEXT, fold INT, probabilities FLOAT[]",
    ),
    "reliability": ("A band of probability", "experiment TEXT, predicted DOUBLE, observed DOUBLE, cases INT"),
    "domain_metrics": (
        "Held-out accuracy in a band of similarity, or in or out of the domain",
        "experiment TEXT, band TEXT, molecules INT, macro_auroc DOUBLE, average_precision DOUBLE",
    ),
    "learning_curves": ("A loss term at an epoch", "experiment TEXT, member TEXT, term TEXT, epoch INT, value DOUBLE"),
    "svm_cohorts": ("The molecules that a study compared on", "experiment TEXT, cohort TEXT, molecules INT, note TEXT"),
    "svm_scores": (
        "An SVM's cross-validated scores for a descriptor or group, NULL with too few positives",
        "experiment TEXT, cohort TEXT, task TEXT, target TEXT, positives INT, status TEXT, representation TEXT, "
        "svm TEXT, f1 DOUBLE, recall DOUBLE, false_positive_rate DOUBLE, always_yes_f1 DOUBLE",
    ),
    "svm_tests": (
        "A paired t-test of F1 between two representations, or between one and `always yes`",
        "experiment TEXT, cohort TEXT, task TEXT, svm TEXT, first TEXT, second TEXT, targets INT, difference DOUBLE, "
        "effect_size DOUBLE, p DOUBLE, p_holm DOUBLE",
    ),
    "standings": (
        "An experiment's main scores, and whether they were up to date when the asset `leaderboard` was made",
        "experiment TEXT, state TEXT, dataset TEXT, split TEXT, macro_auroc DOUBLE, macro_auprc DOUBLE, "
        "micro_f1 DOUBLE, best_svm_f1 DOUBLE, mean_score DOUBLE",
    ),
    "served": ("A model that `odor predict` uses", "input TEXT, experiment TEXT, model_version TEXT"),
}

_STORE = """
CREATE SCHEMA store;
CREATE SCHEMA history;
CREATE SCHEMA blobs;
CREATE TABLE store.format (version INT);
CREATE SEQUENCE store.turns;
CREATE TABLE store.artifacts (
    asset TEXT, partition_key TEXT, version TEXT, inputs JSON, config JSON, code_version TEXT, run_id TEXT,
    created_at TIMESTAMP, recipe TEXT, summary JSON);
CREATE TABLE store.current_log (
    turn BIGINT, asset TEXT, partition_key TEXT, version TEXT, recipe TEXT, since TIMESTAMP);
CREATE TABLE store.feature_cache (featurizer TEXT, smiles TEXT, vector DOUBLE[]);
CREATE TABLE store.promotions (
    turn BIGINT, decided_at TIMESTAMP, decision TEXT, experiment TEXT, model_version TEXT, score DOUBLE,
    best_before DOUBLE, basis TEXT, files JSON, reason TEXT, newest TEXT);
CREATE TABLE store.inbox_decisions (turn BIGINT, decided_at TIMESTAMP, decision TEXT, file TEXT, digest TEXT);
"""

_CURRENT = """
CREATE OR REPLACE VIEW current_versions AS
    SELECT asset, partition_key, version, recipe, since FROM store.current_log
    QUALIFY turn = max(turn) OVER (PARTITION BY asset, partition_key);
"""

_DERIVED = """
CREATE OR REPLACE VIEW artifacts AS FROM store.artifacts;
CREATE OR REPLACE VIEW promotions AS FROM store.promotions;
CREATE OR REPLACE VIEW inbox_decisions AS
    FROM store.inbox_decisions QUALIFY turn = max(turn) OVER (PARTITION BY digest);
CREATE OR REPLACE VIEW lineage AS
    SELECT DISTINCT asset, partition_key, version, input.key AS input_asset, input.value AS input_version
    FROM (SELECT *, unnest(map_entries(inputs::MAP(TEXT, TEXT))) AS input FROM store.artifacts);
CREATE OR REPLACE VIEW features AS
    SELECT representation, smiles, layout, vector
    FROM (SELECT DISTINCT representation, featurizer, layout, smiles
          FROM history.feature_sets JOIN history.featurized USING (version)
          WHERE version IN (SELECT version FROM current_versions))
    JOIN store.feature_cache USING (featurizer, smiles);
CREATE OR REPLACE VIEW predictions AS
    SELECT experiment, smiles, unnest(descriptors) AS descriptor, fold, unnest(probabilities) AS probability
    FROM held_out
    JOIN (SELECT experiment, list(descriptor ORDER BY number) AS descriptors FROM descriptor_metrics GROUP BY ALL)
    USING (experiment);
CREATE OR REPLACE VIEW leaderboard AS
    FROM experiments
    LEFT JOIN (PIVOT (SELECT experiment, metric, value FROM metrics)
               ON metric IN ('macro_auroc', 'micro_auroc', 'macro_auprc', 'macro_f1', 'micro_f1', 'best_svm_f1',
                             'mean_score')
               USING first(value))
    USING (experiment)
    ORDER BY kind, dataset, split, macro_auroc DESC, experiment;
"""


def columns(table: str) -> dict[str, str]:
    return dict(map(str.split, TABLES[table][1].split(", ")))


def tables() -> str:
    statements = [_STORE]
    for table in TABLES:
        declared = ", ".join(f'"{name}" {kind}' for name, kind in columns(table).items())
        statements.append(f"CREATE TABLE history.{table} (version TEXT, position INT, {declared});")
    return "".join(statements)


def views() -> str:
    current = (
        f"CREATE OR REPLACE VIEW {table} AS SELECT * EXCLUDE (version, position) FROM history.{table} "
        "WHERE version IN (SELECT version FROM current_versions);"
        for table in TABLES
    )
    return _CURRENT + "".join(current) + _DERIVED
