CREATE TABLE vote (metric TEXT NOT NULL);
CREATE TABLE classes (
    label TEXT PRIMARY KEY,
    training INTEGER NOT NULL,
    held_out INTEGER NOT NULL,
    balance_factor REAL NOT NULL
);
CREATE TABLE flows (
    property TEXT PRIMARY KEY,
    description TEXT NOT NULL,
    explainability REAL NOT NULL
);
CREATE TABLE flow_counts (
    property TEXT NOT NULL REFERENCES flows,
    label TEXT NOT NULL REFERENCES classes,
    tp INTEGER NOT NULL,
    fp INTEGER NOT NULL,
    fn INTEGER NOT NULL,
    tn INTEGER NOT NULL,
    effectiveness REAL NOT NULL,
    PRIMARY KEY (property, label)
);
CREATE TABLE held_out (
    id TEXT PRIMARY KEY,
    label TEXT NOT NULL REFERENCES classes,
    prediction TEXT NOT NULL REFERENCES classes,
    confidence REAL,
    chance_right REAL,
    explainability REAL,
    correspondence REAL NOT NULL,
    precedents_favour TEXT NOT NULL REFERENCES classes
);
CREATE VIEW errors AS SELECT * FROM held_out WHERE prediction != label;
CREATE VIEW confusion AS
    SELECT label, prediction, count(*) AS count FROM held_out GROUP BY label, prediction;

CREATE TABLE samples (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    explained_at TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP,
    pixels BLOB NOT NULL,
    prediction TEXT NOT NULL REFERENCES classes,
    confidence REAL,
    chance_right REAL,
    explainability REAL,
    correspondence REAL NOT NULL,
    fdr REAL,
    unfamiliar INTEGER NOT NULL,
    metric TEXT
);
CREATE TABLE votes (
    sample INTEGER NOT NULL REFERENCES samples ON DELETE CASCADE,
    property TEXT NOT NULL REFERENCES flows,
    vote TEXT NOT NULL REFERENCES classes,
    effectiveness REAL NOT NULL,
    explainability REAL NOT NULL,
    PRIMARY KEY (sample, property)
);
CREATE TABLE neighbours (
    sample INTEGER NOT NULL REFERENCES samples ON DELETE CASCADE,
    id TEXT NOT NULL,
    label TEXT NOT NULL REFERENCES classes,
    count INTEGER NOT NULL,
    distance REAL NOT NULL,
    weight REAL NOT NULL,
    PRIMARY KEY (sample, id, label)
);
CREATE TABLE corrections (
    sample INTEGER PRIMARY KEY REFERENCES samples ON DELETE CASCADE,
    label TEXT REFERENCES classes,
    corrected_at TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP
);
