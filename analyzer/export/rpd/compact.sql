-- The ops and their API rows as the collector writes them: one row for an op, with what launches
-- have in common in rtl_launch. Three of RPD's tables are views.
CREATE TABLE rocpd_op (id INTEGER PRIMARY KEY, gpuId INTEGER, queueId INTEGER, sequenceId INTEGER,
  start INTEGER, end INTEGER, description_id INTEGER, opType_id INTEGER,
  completionSignal TEXT DEFAULT '', roctxId INTEGER DEFAULT 0, correlation_id INTEGER DEFAULT 0,
  rtl_api_id INTEGER, rtl_launch_id INTEGER,
  rtl_submitted INTEGER);  -- NULL unless its API row is a submission, which is stored nowhere else
CREATE TABLE rtl_launch (id INTEGER PRIMARY KEY, pid INTEGER, tid INTEGER, apiName_id INTEGER,
  category_id INTEGER, domain_id INTEGER, stream TEXT, gridX INTEGER, gridY INTEGER, gridZ INTEGER,
  workgroupX INTEGER, workgroupY INTEGER, workgroupZ INTEGER, groupSegmentSize INTEGER,
  privateSegmentSize INTEGER, kernelName_id INTEGER,  -- a copy has none
  symbol_id INTEGER, site_id INTEGER);
CREATE TABLE rtl_api (id INTEGER PRIMARY KEY, pid INTEGER, tid INTEGER, start INTEGER, end INTEGER,
  apiName_id INTEGER, category_id INTEGER, domain_id INTEGER, args_id INTEGER, correlation_id INTEGER,
  rtl_site_id INTEGER);
-- When each block of ids of rocpd_op or rtl_api happened, and sums of rocpd_op. A finished file has
-- triggers that empty all three when a row changes.
CREATE TABLE rtl_span (is_op INTEGER, first_id INTEGER, last_id INTEGER, start INTEGER, end INTEGER,
  kernels INTEGER, PRIMARY KEY (is_op, first_id)) WITHOUT ROWID;
CREATE TABLE rtl_total (description_id INTEGER, opType_id INTEGER, gpuId INTEGER, count INTEGER,
  total INTEGER, min INTEGER, max INTEGER, start INTEGER, end INTEGER,
  PRIMARY KEY (description_id, opType_id, gpuId)) WITHOUT ROWID;
CREATE TABLE rtl_busy (gpuId INTEGER PRIMARY KEY, busy INTEGER);
-- These two are empty until a view is written to.
CREATE TABLE rtl_api_ops (id INTEGER PRIMARY KEY, api_id INTEGER, op_id INTEGER);
CREATE TABLE rtl_kernelapi (api_ptr_id INTEGER PRIMARY KEY, stream TEXT,
  gridX INTEGER, gridY INTEGER, gridZ INTEGER, workgroupX INTEGER, workgroupY INTEGER, workgroupZ INTEGER,
  groupSegmentSize INTEGER, privateSegmentSize INTEGER, kernelName_id INTEGER, symbol_id INTEGER);

-- Keys are plain columns, so that SQLite can index them for a join.
CREATE VIEW rtl_all_api AS
  SELECT * FROM rtl_api UNION ALL
  SELECT o.id, pid, tid, rtl_submitted, rtl_submitted, apiName_id, category_id, domain_id, 1, correlation_id, site_id
  FROM rocpd_op o CROSS JOIN rtl_launch l ON l.id = rtl_launch_id WHERE rtl_submitted NOT NULL;
CREATE VIEW rocpd_api AS
  SELECT id, pid, tid, start, end, apiName_id, category_id, domain_id, args_id, correlation_id FROM rtl_all_api;
CREATE VIEW rtl_api_site AS SELECT id AS api_id, rtl_site_id AS site_id FROM rtl_all_api WHERE rtl_site_id;
CREATE VIEW rocpd_api_ops AS
  SELECT * FROM rtl_api_ops UNION ALL
  SELECT id, rtl_api_id, id FROM rocpd_op WHERE rtl_api_id NOT NULL AND EXISTS (SELECT 1 FROM rtl_launch);
CREATE VIEW rocpd_kernelapi AS
  SELECT * FROM rtl_kernelapi UNION ALL
  SELECT rtl_api_id, stream, gridX, gridY, gridZ, workgroupX, workgroupY, workgroupZ, groupSegmentSize,
         privateSegmentSize, kernelName_id, symbol_id
  FROM rocpd_op CROSS JOIN rtl_launch l ON l.id = rtl_launch_id WHERE kernelName_id NOT NULL;

CREATE VIEW rtl_kernel AS
  SELECT o.id, nam.string AS name, o.gpuId, o.queueId, ifnull(l.stream, k.stream) AS stream,
         coalesce(l.pid, a.pid, (SELECT pid FROM rtl_queue q WHERE q.gpuId = o.gpuId AND q.queueId = o.queueId)) AS pid,
         ifnull(l.tid, a.tid) AS tid, ifnull(a.start, rtl_submitted) AS launch,
         o.start, o.end, o.end - o.start AS duration, ifnull(l.gridX, k.gridX) AS gridX,
         ifnull(l.gridY, k.gridY) AS gridY, ifnull(l.gridZ, k.gridZ) AS gridZ,
         ifnull(l.workgroupX, k.workgroupX) AS workgroupX, ifnull(l.workgroupY, k.workgroupY) AS workgroupY,
         ifnull(l.workgroupZ, k.workgroupZ) AS workgroupZ, ifnull(l.groupSegmentSize, k.groupSegmentSize) AS lds,
         ifnull(l.privateSegmentSize, k.privateSegmentSize) AS scratch,
         s.vgpr, s.agpr, s.sgpr, s.mangled, txt.string AS marker, o.correlation_id
  FROM rocpd_op o JOIN rocpd_string nam ON nam.id = o.description_id
  LEFT JOIN rtl_launch l ON l.id = rtl_launch_id LEFT JOIN rtl_api_ops link ON link.id = o.id
  LEFT JOIN rtl_kernelapi k ON k.api_ptr_id = link.api_id
  LEFT JOIN rtl_api a ON a.id = ifnull(link.api_id, rtl_api_id)
  LEFT JOIN rtl_symbol s ON s.id = ifnull(l.symbol_id, k.symbol_id)
  LEFT JOIN rtl_api m ON m.id = o.roctxId LEFT JOIN rocpd_string txt ON txt.id = m.args_id
  WHERE ifnull(l.kernelName_id, k.api_ptr_id) NOT NULL AND nam.string NOT IN (SELECT name FROM rtl_batch);

-- RPD's tools change these views. The first change gives every op its own rows, and empties rtl_launch.
CREATE VIEW rtl_expand AS SELECT 1;
CREATE TRIGGER rtl_expand INSTEAD OF INSERT ON rtl_expand WHEN EXISTS (SELECT 1 FROM rtl_launch) BEGIN
  INSERT OR IGNORE INTO rtl_api SELECT * FROM rtl_all_api;
  INSERT OR IGNORE INTO rtl_api_ops SELECT * FROM rocpd_api_ops;
  INSERT OR IGNORE INTO rtl_kernelapi SELECT * FROM rocpd_kernelapi;
  DELETE FROM rtl_launch;
END;
CREATE TRIGGER rocpd_api_insert INSTEAD OF INSERT ON rocpd_api BEGIN
  INSERT INTO rtl_expand VALUES (1);
  INSERT INTO rtl_api VALUES (new.id, new.pid, new.tid, new.start, new.end, new.apiName_id,
    ifnull(new.category_id, 1), ifnull(new.domain_id, 1), ifnull(new.args_id, 1),
    ifnull(new.correlation_id, 0), 0);
END;
CREATE TRIGGER rocpd_api_delete INSTEAD OF DELETE ON rocpd_api BEGIN
  INSERT INTO rtl_expand VALUES (1);
  DELETE FROM rtl_api WHERE id = old.id;
END;
CREATE TRIGGER rocpd_api_update INSTEAD OF UPDATE ON rocpd_api BEGIN
  INSERT INTO rtl_expand VALUES (1);
  UPDATE rtl_api SET (id, pid, tid, start, end, apiName_id, category_id, domain_id, args_id, correlation_id) =
    (new.id, new.pid, new.tid, new.start, new.end, new.apiName_id, new.category_id, new.domain_id,
     new.args_id, new.correlation_id) WHERE id = old.id;
END;
CREATE TRIGGER rocpd_api_ops_insert INSTEAD OF INSERT ON rocpd_api_ops BEGIN
  INSERT INTO rtl_expand VALUES (1);
  INSERT INTO rtl_api_ops VALUES (new.id, new.api_id, new.op_id);
END;
CREATE TRIGGER rocpd_api_ops_delete INSTEAD OF DELETE ON rocpd_api_ops BEGIN
  INSERT INTO rtl_expand VALUES (1);
  DELETE FROM rtl_api_ops WHERE id = old.id;
END;
CREATE TRIGGER rocpd_api_ops_update INSTEAD OF UPDATE ON rocpd_api_ops BEGIN
  INSERT INTO rtl_expand VALUES (1);
  DELETE FROM rtl_api_ops WHERE id = old.id;
  INSERT INTO rtl_api_ops VALUES (new.id, new.api_id, new.op_id);
END;
CREATE TRIGGER rocpd_kernelapi_insert INSTEAD OF INSERT ON rocpd_kernelapi BEGIN
  INSERT INTO rtl_expand VALUES (1);
  INSERT INTO rtl_kernelapi VALUES (new.api_ptr_id, new.stream, new.gridX, new.gridY, new.gridZ,
    new.workgroupX, new.workgroupY, new.workgroupZ, new.groupSegmentSize, new.privateSegmentSize,
    new.kernelName_id, ifnull(new.symbol_id, 0));
END;
CREATE TRIGGER rocpd_kernelapi_delete INSTEAD OF DELETE ON rocpd_kernelapi BEGIN
  INSERT INTO rtl_expand VALUES (1);
  DELETE FROM rtl_kernelapi WHERE api_ptr_id = old.api_ptr_id;
END;
CREATE TRIGGER rocpd_kernelapi_update INSTEAD OF UPDATE ON rocpd_kernelapi BEGIN
  INSERT INTO rtl_expand VALUES (1);
  DELETE FROM rtl_kernelapi WHERE api_ptr_id = old.api_ptr_id;
  INSERT INTO rtl_kernelapi VALUES (new.api_ptr_id, new.stream, new.gridX, new.gridY, new.gridZ,
    new.workgroupX, new.workgroupY, new.workgroupZ, new.groupSegmentSize, new.privateSegmentSize,
    new.kernelName_id, new.symbol_id);
END;
