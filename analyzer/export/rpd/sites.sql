-- Call stacks and the calls of math libraries, in a file that has any. An id of 0 is "none".
CREATE TABLE rtl_location (id INTEGER PRIMARY KEY, name_id INTEGER, function TEXT, file TEXT,
  line INTEGER, module TEXT, language TEXT);
CREATE TABLE rtl_frame (id INTEGER PRIMARY KEY, location_id INTEGER, caller_id INTEGER);
CREATE TABLE rtl_library_call (id INTEGER PRIMARY KEY, function TEXT, dims TEXT, types TEXT,
  strides TEXT, arguments TEXT, command TEXT);
CREATE TABLE rtl_site (id INTEGER PRIMARY KEY, frame_id INTEGER, library_call_id INTEGER,
  continues INTEGER);
INSERT INTO rocpd_metadata (tag, value) VALUES ('references::rocpd_string.id', '("rtl_location", "name_id")');

CREATE VIEW rtl_stack AS
  WITH RECURSIVE up (site_id, depth, frame_id) AS (
    SELECT id, 0, frame_id FROM rtl_site WHERE frame_id UNION ALL
    SELECT site_id, depth + 1, caller_id FROM up JOIN rtl_frame f ON f.id = frame_id
    WHERE caller_id AND caller_id < f.id)
  SELECT site_id, depth, name_id, function, file, line, module, language
  FROM up JOIN rtl_frame f ON f.id = frame_id JOIN rtl_location l ON l.id = location_id;

-- RPD has a row for each frame of each call. Those of a call that is deleted go with it.
DROP TABLE rocpd_stackframe;
CREATE VIEW rocpd_stackframe AS
  SELECT NULL AS id, api_id AS api_ptr_id, depth, name_id FROM rtl_api_site JOIN rtl_stack USING (site_id);
CREATE TRIGGER rocpd_stackframe_delete INSTEAD OF DELETE ON rocpd_stackframe BEGIN SELECT 1; END;
