/* The aggregate functions, which expressions name and grouping computes. */
#pragma once

typedef enum AggregateKind {
    AGGREGATE_ROWS, /* count() */
    AGGREGATE_COUNT,
    AGGREGATE_SUM,
    AGGREGATE_AVG,
    AGGREGATE_MIN,
    AGGREGATE_MAX,
    AGGREGATE_COUNT_DISTINCT,
    AGGREGATE_QUANTILE, /* the median too */
    AGGREGATE_VAR,
    AGGREGATE_STDDEV,
    AGGREGATE_CORR
} AggregateKind;
