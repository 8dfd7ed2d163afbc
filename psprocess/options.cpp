int psp_dummy;
