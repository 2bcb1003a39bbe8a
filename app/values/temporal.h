/* Reads dates, times of day and both together, in the proleptic Gregorian calendar. */
#pragma once

#include "type.h"

/* A tick is 100 ns, as in SQL Server's datetime2. */
#define TICKS_PER_SECOND G_GINT64_CONSTANT(10000000)
#define TICKS_PER_MINUTE (60 * TICKS_PER_SECOND)
#define TICKS_PER_HOUR (60 * TICKS_PER_MINUTE)
#define TICKS_PER_DAY (24 * TICKS_PER_HOUR)

typedef enum {
    ORDER_DMY,
    ORDER_MDY,
} DateOrder;

/* How a moment was written. */
typedef enum {
    MOMENT_ORDER_MATTERS = 1 << 0,  /* the other day order gives another date, or none */
    MOMENT_HAS_SHORT_YEAR = 1 << 1, /* read as 1950 to 2049, as SQL Server does */
    MOMENT_HAS_ZONE = 1 << 2,       /* the ticks are then in UTC */
    MOMENT_HAS_T = 1 << 3,          /* between the date and the time */
    MOMENT_HAS_FRACTION = 1 << 4,
    MOMENT_HAS_NO_TIME = 1 << 5,
    MOMENT_IS_ORNATE = 1 << 6, /* strays from YYYY-MM-DD[T ]hh:mm:ss[.f][zone] */
} MomentTraits;

typedef struct {
    gint64 ticks;   /* since 0001-01-01, or for a time since midnight */
    ValueType type; /* TYPE_DATE, TYPE_DATETIME or TYPE_TIME */
    MomentTraits traits;
    int fraction_digits;
} Moment;

bool moment_parse(Text text, DateOrder order, Moment *moment);

/* Reads YYYYMMDD, which is an integer unless the user says otherwise. */
bool moment_parse_compact(Text text, Moment *moment);

/* The ticks at the start of a day that exists. */
gint64 moment_from_date(int year, int month, int day);
GDate moment_to_date(gint64 ticks);

/* ISO text as SQLite writes it, with no needless zeros: "2021-04-03 09:30:00.25". */
void moment_append_canonical(GString *out, gint64 ticks, ValueType type, bool is_utc);
