-- The tables and indices of an invented web shop. demo/run puts the tables' folder in place of @DATA@.

CREATE TABLE shop.web.requests (ts TIMESTAMP, path STRING, status INT, bytes BIGINT, millis INT, region STRING)
  USING CSV OPTIONS (header 'true') LOCATION '@DATA@/requests';
CREATE TABLE shop.web.searches (ts TIMESTAMP, term STRING, hits INT, region STRING)
  USING JSON LOCATION '@DATA@/searches';
CREATE TABLE shop.sales.orders (ts TIMESTAMP, id BIGINT, item STRING, total DOUBLE, region STRING)
  USING CSV OPTIONS (header 'true') LOCATION '@DATA@/orders';
CREATE TABLE shop.sales.payments (ts TIMESTAMP, order_id BIGINT, method STRING, amount DOUBLE, ok BOOLEAN)
  USING JSON LOCATION '@DATA@/payments';

-- Auto: a job follows the files, and beats.
CREATE INDEX live ON shop.web.requests (ts, path, status, millis) WITH (auto_refresh = true);
CREATE SKIPPING INDEX ON shop.web.requests (status VALUE_SET, ts MIN_MAX) WITH (auto_refresh = true);
CREATE INDEX live ON shop.web.searches (ts, term, hits) WITH (auto_refresh = true);
CREATE SKIPPING INDEX ON shop.web.searches (term VALUE_SET) WITH (auto_refresh = true);
CREATE INDEX live ON shop.sales.orders (ts, id, item, total) WITH (auto_refresh = true);
CREATE INDEX live ON shop.sales.payments (ts, order_id, amount, ok) WITH (auto_refresh = true);

-- Incremental: a refresh takes the files that are new since the last one.
CREATE INDEX totals ON shop.sales.orders (ts, total, region) WITH (incremental_refresh = true);
CREATE INDEX traffic ON shop.web.requests (ts, bytes, region) WITH (incremental_refresh = true);
CREATE SKIPPING INDEX ON shop.sales.payments (method VALUE_SET, amount MIN_MAX) WITH (incremental_refresh = true);
REFRESH INDEX totals ON shop.sales.orders;
REFRESH INDEX traffic ON shop.web.requests;
REFRESH SKIPPING INDEX ON shop.sales.payments;

-- Full: a refresh reads every file again.
CREATE SKIPPING INDEX ON shop.sales.orders (region VALUE_SET, id BLOOM_FILTER);
CREATE INDEX terms ON shop.web.searches (term, region);
CREATE INDEX ledger ON shop.sales.payments (order_id, method, amount);
REFRESH SKIPPING INDEX ON shop.sales.orders;
REFRESH INDEX terms ON shop.web.searches;
REFRESH INDEX ledger ON shop.sales.payments;
