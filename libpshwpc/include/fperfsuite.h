! The codes of libpshwpc, for fixed and free form.
! Each call takes an integer last, which receives one of them:
!   call PSF_hwpc_stop('prefix', ierr)
      integer PS_SUCCESS
      parameter (PS_SUCCESS = 0)
      integer PS_ERROR_NULL_POINTER
      parameter (PS_ERROR_NULL_POINTER = 1)
      integer PS_ERROR_NOT_INITIALIZED
      parameter (PS_ERROR_NOT_INITIALIZED = 2)
      integer PS_ERROR_NOT_STARTED
      parameter (PS_ERROR_NOT_STARTED = 3)
      integer PS_ERROR_ALREADY_STARTED
      parameter (PS_ERROR_ALREADY_STARTED = 4)
      integer PS_ERROR_UNBALANCED
      parameter (PS_ERROR_UNBALANCED = 5)
      integer PS_ERROR_BAD_NAME
      parameter (PS_ERROR_BAD_NAME = 6)
      integer PS_ERROR_TOO_DEEP
      parameter (PS_ERROR_TOO_DEEP = 7)
      integer PS_ERROR_CONFIG
      parameter (PS_ERROR_CONFIG = 8)
      integer PS_ERROR_CANNOT_MEASURE
      parameter (PS_ERROR_CANNOT_MEASURE = 9)
      integer PS_ERROR_NEEDS_PSRUN
      parameter (PS_ERROR_NEEDS_PSRUN = 10)
      integer PS_ERROR_UNAVAILABLE
      parameter (PS_ERROR_UNAVAILABLE = 11)
      integer PS_ERROR_CANNOT_WRITE
      parameter (PS_ERROR_CANNOT_WRITE = 12)
      integer PS_ERROR_NO_MEMORY
      parameter (PS_ERROR_NO_MEMORY = 13)
      integer PS_ERROR_BUSY
      parameter (PS_ERROR_BUSY = 14)
      integer PS_ERROR_OTHER_RELEASE
      parameter (PS_ERROR_OTHER_RELEASE = 15)
