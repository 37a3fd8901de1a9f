BEGIN TRANSACTION;
CREATE TABLE results
    (name BLOB, stamp BLOB, size INT, crc INT, verdict TEXT, record TEXT, picture BLOB);
INSERT INTO "results" VALUES(X'61',X'E147CCE0EF6CB8538173C0E1',121,772787681,'normal',NULL,NULL);
INSERT INTO "results" VALUES(X'62',X'637F1EE26AC5A6814B7A9414',153,1913774845,'anomalous',NULL,NULL);
INSERT INTO "results" VALUES(X'7363656E65732E6A736F6E6C3A33',X'9707FD9C7E3E54BD6B3830B3',169,1206694014,'error',NULL,NULL);
CREATE TABLE settings (json TEXT);
INSERT INTO "settings" VALUES('{"the version of logicad-rules": "0.1.0", "the rule file": "84224df994645b17bea73e8f8fdba1c91af784b071ee03297f7f730280ff78df", "a reference": "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855", "the option `prover`": "z3", "the option `explanations`": "1", "the option `repair`": "False", "the option `timeout`": "20.0", "the option `proof`": "False", "the option `model`": "gpt-4o", "the option `embeddings`": "text-embedding-3-large", "the option `detector`": "IDEA-Research/grounding-dino-tiny", "the option `good_photo`": "None", "the option `samples`": "3", "the option `guidance`": "True", "the option `regions`": "True", "the option `propose_focus`": "False", "the option `outlier_filter`": "True", "the option `shots`": "True", "the option `agreement`": "True", "the option `synonyms`": "True", "the option `format_embedding`": "True", "the option `max_tokens`": "1024", "the option `max_side`": "1536", "the option `one_image`": "False", "`--format`": "csv", "`--overlay`": "None", "`--proofs`": "None", "`--report`": "False", "the list of paths": "[''scenes.jsonl'']"}');
COMMIT;
PRAGMA user_version = 1;
