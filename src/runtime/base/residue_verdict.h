/* For the guard of products on the INT8 units, and for the profile. */
#pragma once

/* The second is as many as 128 bits hold. */
enum { SINGLE_MODULI = 7, MOST_MODULI = 16 };

/* Why a block of a product does not take the INT8 units. */
enum residue_verdict {
    RESIDUES_ACCEPTED,
    RESIDUES_NOT_PROVED,
    RESIDUES_OUT_OF_RANGE,
    RESIDUES_NOT_FINITE,
    RESIDUES_WITHOUT_ROOM,
    RESIDUE_VERDICTS
};
