# Usage: awk -f generate.awk yoke.h table.def FILE
# Prints FILE, with the lines between "BEGIN GENERATED part" and "END GENERATED" written anew.
#
# Routine r has name[r] and count[r] arguments. Its argument i has argument[r, i], its C type in
# type[r, i], and kind[r, i]: OPTION, SCALAR, SUBSET, IN, MAYBE, OUT or OPTIONAL.

FNR == 1 && ++input == 3 { read_table() }
input == 1 { header = header " " $0; next }
input == 2 { if (/^[A-Z]/) row[++rows] = $0; else if (/^    /) row[rows] = row[rows] $0; next }
/END GENERATED/ { skipping = 0 }
!skipping { print }
match($0, /BEGIN GENERATED [a-z_]+/) { write_part(substr($0, RSTART + 16, RLENGTH - 16)); skipping = 1 }

function fail(message) {
    print "generate: " message >"/dev/stderr"
    exit 1
}

# ---- Reading

function read_table(    i, field) {
    for (i = 1; i <= rows; i++) {
        split(row[i], field, /[(, "]+/)
        if (field[1] == "ROUTINE")
            read_routine(++routines, field[3], row[i])
        if (field[1] == "DROPIN")
            symbols[field[2]] = joined(symbols[field[2]], field[4] (field[5] == field[4] ? "" : ", " field[5]))
        if (field[1] == "WATCHED")
            watched = joined(watched, field[2] (field[3] == field[2] ? "" : ", " field[3]))
        if (field[1] == "JOB")
            jobs = jobs " " field[3]
    }
}

# The table and yoke.h must agree on the arguments' names, which C does not check.
function read_routine(r, routine, text,    parameters, i, field, word, matrices) {
    name[r] = routine
    if (!match(header, "yoke_future \\*yoke_" routine "\\([^)]*"))
        fail("yoke.h does not declare yoke_" routine)
    count[r] = split(substr(header, RSTART, RLENGTH), parameters, /[(,] */) - 1
    for (i = 1; i <= count[r]; i++) {
        split(parameters[i + 1], word, /[ *]+/)
        type[r, i] = word[1]
        argument[r, i] = word[2]
        match(text, /(ARG|IN|MAYBE|OUT|OPTIONAL)\([^)]*/)
        split(substr(text, RSTART, RLENGTH), field, /[(, ]+/)
        text = substr(text, RSTART + RLENGTH)
        kind[r, i] = field[1] != "ARG" ? field[1] : word[1] == "yoke_scalar" ? "SCALAR" : word[1] == "yoke_subset" ? "SUBSET" : "OPTION"
        if (field[1] == "ARG" ? field[2] != word[2] : field[2] != matrices++ || field[3] != word[2])
            fail("the table has the wrong name or number for " word[2] " of yoke_" routine)
    }
}

# ---- Lists and lines

function joined(list, item) { return list == "" ? item : list ", " item }

# The arguments of those kinds, with commas between.
function arguments(r, kinds,    i, list) {
    for (i = 1; i <= count[r]; i++)
        if (kind[r, i] ~ "^(" kinds ")$")
            list = joined(list, argument[r, i])
    return list
}

# All arguments, each in the form for its kind, where @ stands for its name and # for its type.
function formatted(r, form,    i, item, list) {
    for (i = 1; i <= count[r]; i++) {
        item = form[kind[r, i]]
        sub(/@/, argument[r, i], item)
        sub(/#/, type[r, i], item)
        list = joined(list, item)
    }
    return list
}

function set_forms(form, option, scalar, read, written, optional) {
    form["OPTION"] = form["SUBSET"] = option; form["SCALAR"] = scalar
    form["IN"] = read; form["OUT"] = written; form["MAYBE"] = form["OPTIONAL"] = optional
}

# Breaks a line after commas, at 100 columns. Each part but the last ends with `continuation`.
function put(line, continuation,    indent, at) {
    indent = sprintf("%" (match(line, /[^ ]/) + 7) "s", "")
    while (length(line) > 100) {
        for (at = 100 - length(continuation); at > 0 && substr(line, at, 2) != ", "; at--)
            continue
        if (at == 0)
            fail("there is no comma to break this line at: " line)
        print substr(line, 1, at) continuation
        line = indent substr(line, at + 2)
    }
    print line
}

# ---- C++

function write_cxx(    r, declared, passed) {
    set_forms(declared, "# @", "scalar @", "input @", "output @", "output @ = nullptr")
    declared["MAYBE"] = "optional_input @"
    set_forms(passed, "@", "detail::to_c(@)", "@", "@", "@")
    for (r = 1; r <= routines; r++) {
        print ""
        put("inline future " name[r] "(" formatted(r, declared) ")")
        print "{"
        put("    return future(yoke_" name[r] "(" formatted(r, passed) "));")
        print "}"
    }
    print ""
}

# ---- Fortran

function declare(r, kinds, prefix) {
    if (arguments(r, kinds) != "")
        put(prefix " :: " arguments(r, kinds), " &")
}

function write_interface(r) {
    put("        type(c_ptr) function c_" name[r] "(" arguments(r, ".*") ") &", " &")
    print "                bind(C, name='yoke_" name[r] "')"
    print "            import"
    declare(r, "OPTION", "            integer(c_int), value")
    declare(r, "SCALAR", "            complex(c_double_complex), value")
    declare(r, "SUBSET", "            type(yoke_subset), value")
    declare(r, "IN|MAYBE|OUT|OPTIONAL", "            type(c_ptr), value")
    print "        end function"
}

function write_wrapper(r,    passed, call) {
    print ""
    put("    type(yoke_future) function yoke_" name[r] "(" arguments(r, ".*") ") result(future)", " &")
    declare(r, "OPTION", "        integer(c_int), intent(in)")
    declare(r, "SCALAR", "        class(*), intent(in)")
    declare(r, "SUBSET", "        type(yoke_subset), intent(in)")
    declare(r, "IN|OUT", "        type(yoke_matrix), intent(in)")
    declare(r, "MAYBE|OPTIONAL", "        type(yoke_matrix), intent(in), optional")
    set_forms(passed, "@", "scalar(@)", "@%handle", "@%handle", "handle_or_null(@)")
    call = "future%handle = c_" name[r] "(" formatted(r, passed) ")"
    if (arguments(r, "SCALAR") == "")
        put("        " call, " &")
    else
        write_call_with_scalars(r, call)
    print "    end function"
}

# If a scalar is no number, an invalid matrix replaces the first input, and so the call is refused.
# A routine with no input becomes a copy of that matrix to its output.
function write_call_with_scalars(r, call,    valid, matrices, uplo) {
    valid = "is_scalar(" arguments(r, "SCALAR") ")"
    gsub(/, /, ") .and. is_scalar(", valid)
    split(joined(arguments(r, "IN"), arguments(r, "OUT")), matrices, ", ")
    print "        type(c_ptr) :: input"
    print "        input = screened(" matrices[1] ", " valid ")"
    if (arguments(r, "IN") != "") {
        sub("[( ]" matrices[1] "%handle", "&!", call)
        sub(matrices[1] "%handle!", "input", call)
        put("        " call, " &")
    } else {
        uplo = arguments(r, "OPTION") ~ /uplo/ ? "uplo" : "YOKE_ALL"
        print "        if (" valid ") then"
        put("            " call, " &")
        print "        else"
        print "            future = yoke_lacpy(" uplo ", yoke_matrix(input), " matrices[1] ")"
        print "        end if"
    }
    print "        call drop_substitute(input, " matrices[1] ")"
}

function write_fortran(with_scalars,    r, chosen, names) {
    for (r = 1; r <= routines; r++)
        if (chosen[r] = (arguments(r, "SCALAR") != "") == with_scalars)
            names = joined(names, "yoke_" name[r])
    put("    public :: " names, " &")
    print "\n    interface"
    for (r = 1; r <= routines; r++)
        if (chosen[r])
            write_interface(r)
    print "    end interface\n\ncontains"
    for (r = 1; r <= routines; r++)
        if (chosen[r])
            write_wrapper(r)
}

# ---- Python

# FactorPrecision for yoke_factor_precision.
function class_name(c_type,    word, words, i, class) {
    words = split(c_type, word, "_")
    for (i = 2; i <= words; i++)
        class = class toupper(substr(word[i], 1, 1)) substr(word[i], 2)
    return class
}

# Those for tasks of one's own are left out.
function write_python_constants(    text, body, class, aliases, member) {
    text = header
    gsub(/\/\*([^*]|\*+[^*\/])*\*+\//, "", text)
    while (match(text, /typedef enum [{][^}]*[}] [a-z_]+/)) {
        class = body = substr(text, RSTART, RLENGTH)
        text = substr(text, RSTART + RLENGTH)
        sub(/.* /, "", class)
        if ((class = class_name(class)) ~ /^(Access|Split)$/)
            continue
        print "\n\nclass " class "(IntEnum):"
        while (match(body, /YOKE_[A-Z0-9_]+ = [0-9]+/)) {
            print "    " (member = substr(body, RSTART + 5, RLENGTH - 5))
            body = substr(body, RSTART + RLENGTH)
            sub(/ .*/, "", member)
            aliases = aliases "\n" member " = " class "." member
        }
    }
    print "\n" aliases "\n"
}

# The last comment before the routine's declaration, in Python's words.
function write_docstring(r,    text, word, words, i, line) {
    text = substr(header, 1, index(header, "*yoke_" name[r] "("))
    sub(/.*\/\* /, "", text)
    sub(/ +\*\/.*/, "", text)
    gsub(/  \* /, " ", text)
    gsub(/yoke_|YOKE_/, "", text)
    gsub(/NULL/, "None", text)
    words = split(text "\"\"\"", word, " ")
    line = "    \"\"\"" word[1]
    for (i = 2; i <= words; i++) {
        if (word[i] == "*" || length(line word[i]) >= 100) {
            print line (word[i] == "*" ? "\n" : "")
            line = "   "
        }
        line = word[i] == "*" ? line : line " " word[i]
    }
    print line
}

function write_python_routines(    r, i, declared, passed, names, parameters) {
    for (r = 1; r <= routines; r++)
        names = joined(names, "\"" name[r] "\"")
    put("__all__ = [" names "]")
    set_forms(declared, "@: <#>", "@: complex", "@: MatrixLike", "@: MatrixLike", "@: MatrixLike | None = None")
    declared["MAYBE"] = "@: MatrixLike | None"
    set_forms(passed, "option(@)", "scalar(@)", "Input(@)", "Output(@)", "Output(@)")
    passed["MAYBE"] = passed["IN"]
    passed["SUBSET"] = "subset_of(@)"
    for (r = 1; r <= routines; r++) {
        parameters = formatted(r, declared)
        for (i = 1; i <= count[r]; i++)
            sub("<" type[r, i] ">", type[r, i] == "int" ? "int" : class_name(type[r, i]), parameters)
        print "\n"
        put("def " name[r] "(" parameters ") -> Future:")
        write_docstring(r)
        put("    return submit(\"" name[r] "\", " formatted(r, passed) ")")
    }
}

# ---- The manual

function write_dropin() {
    print "\n| Kind | Routines, in all four types |\n| --- | --- |"
    print "| Level 3, Fortran and CBLAS | " symbols["BLAS"] " |"
    print "| Batches, CBLAS only | gemm_batch, gemm_batch_strided |"
    print "| LAPACK | " symbols["LAPACK"] " |"
    print "| Only passed on, and timed for [the profile](profiling.md#the-profile) | " watched " |\n"
}

function write_part(part) {
    if (part == "cxx")
        write_cxx()
    else if (part == "with_scalars" || part == "without_scalars")
        write_fortran(part == "with_scalars")
    else if (part == "python_constants")
        write_python_constants()
    else if (part == "python_routines")
        write_python_routines()
    else if (part == "dropin")
        write_dropin()
    else if (part == "jobs") {
        gsub(/-/, "\\-", jobs)
        print ".B" jobs " chain"
    } else
        fail("there is no part \"" part "\"")
}
