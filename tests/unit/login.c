/* What the library does about the environment of FreeTDS when no front end has cleared it. */
#include "unit.h"

#include "importers/mssql/connection.h"

#include <string.h>

TEST(a_connection_is_refused_while_an_unsafe_variable_is_set)
{
    /* This path is refused too, so the test opens no socket even if the first refusal is missing.
     */
    Address address = {.host = "localhost", .ca_file = "#"};
    for (const char *const *name = CONNECTION_UNSAFE_VARIABLES; *name; name++)
        g_unsetenv(*name);
    for (const char *const *name = CONNECTION_UNSAFE_VARIABLES; *name; name++) {
        g_autoptr(GError) error = NULL;
        g_setenv(*name, "7.0", true);
        assert_null(connection_open(&(Budget){0}, &address, NULL, &error));
        assert_non_null(strstr(error->message, *name));
        g_unsetenv(*name);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_connection_is_refused_while_an_unsafe_variable_is_set),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
