# Reads src/layers.txt and then a list of files. It fails on an include that points the wrong way,
# on a folder of over 40 files, and on a folder of src that has no layer or no Makefile.inc.
function complain(message) { print message; failed = 1 }

function folder_of(path) { sub(/\/?[^\/]*$/, "", path); return path }

function allow(folder, other,    count, below, i) {
    if ((folder, other) in allowed)
        return
    allowed[folder, other]
    count = split(layers[other], below)
    for (i = 1; i <= count; i++)
        allow(folder, below[i])
}

function check_includes(path, folder,    line, parts) {
    allow(folder, folder)
    while ((getline line < path) > 0)
        if (line ~ /^#include ".*\// && split(line, parts, "\"") && !((folder, folder_of(parts[2])) in allowed))
            complain(path ": " folder " may not include " parts[2])
    close(path)
}

NR == FNR { if (!/^#/) layers[$1] = $0; next }

{ files[folder_of($0)]++; tracked[$0] }

/^src\/.*\.(c|h|cu|cuh)$/ { sources[folder_of($0)]; check_includes($0, substr(folder_of($0), 5)) }

END {
    for (folder in files)
        if (files[folder] > 40)
            complain(folder " has " files[folder] " files, and the limit is 40")
    for (folder in sources)
        if (!(substr(folder, 5) in layers) || !(folder "/Makefile.inc" in tracked))
            complain(folder " needs a line in src/layers.txt, and a Makefile.inc")
    exit failed
}
