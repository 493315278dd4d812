// Package metrics puts the replies of INFO and LATENCY HISTOGRAM into Prometheus's text format.
//
// It keeps no counters, so it costs nothing between scrapes, and it can show only what the scraping user could ask for.
// A metric has redis_exporter's name where the meaning is the same, and otherwise starts with sorrel_.
// fields.go lists those that are one field each, and labelled.go makes the rest.
package metrics
