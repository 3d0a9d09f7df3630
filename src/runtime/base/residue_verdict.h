/* For the guard of products on the INT8 units, and for the profile. */
#pragma once

/* The product of 16 moduli is the largest that fits in 128 bits. */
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
