# What the tests in the shell share.
# shellcheck shell=bash
passed=0 failed=0 skipped=0

# expect STATUS PATTERN COMMAND...
expect() {
    local status=$1 pattern=$2 output
    shift 2
    output=$("$@" 2>&1)
    if [[ $? == "$status" && $output =~ $pattern ]]; then
        passed=$((passed + 1))
    else
        failed=$((failed + 1))
        printf 'FAILED: %s\n%s\n' "$*" "$output"
    fi
}

# skip COUNT REASON
skip() {
    skipped=$((skipped + $1))
    echo "skipped: $2"
}

conclude() {
    echo "$passed passed, $failed failed, $skipped skipped"
    ((failed == 0))
}
